//! The game's paths, which ignore ASCII case and take `\` as `/`.

/// The one spelling under which a path is looked up.
pub(crate) fn fold(path: &str) -> String {
    path.trim_start_matches(['/', '\\'])
        .replace('\\', "/")
        .to_ascii_lowercase()
}

/// Splits a folded path before the dot of its file's extension, if it has one.
pub(crate) fn split_extension(path: &str) -> (&str, &str) {
    match path.rfind(['.', '/']) {
        Some(dot) if path[dot..].starts_with('.') => path.split_at(dot),
        _ => (path, ""),
    }
}
