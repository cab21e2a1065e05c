//! Which files `--picture` replaces, and which it leaves.

use std::fs;

use crate::support::Folder;

const TABLE: &str = "0,0,-6,1,1,-5\n";

#[test]
fn a_failure_leaves_the_folder_as_it_was() {
    let folder = Folder::new()
        .with("a.csv", TABLE)
        .with("old.png", "old")
        .with("folder.png/a", "");
    for (args, cause) in [
        ("--picture nowhere/a.png", "cannot write nowhere/a.png"),
        ("--picture folder.png", "not a plain file"),
        ("--picture old.png --fov-y 0", "between 0 and 180"),
    ] {
        folder
            .run(&format!("cull a.csv {args}"))
            .assert_fails(cause);
    }
    // The disk fills after a few hundred bytes.
    #[cfg(unix)]
    crate::support::Run::of(
        std::process::Command::new("sh")
            .current_dir(folder.path())
            .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" \"$@\""])
            .arg(env!("CARGO_BIN_EXE_octacull"))
            .args(["cull", "a.csv", "--picture", "old.png"]),
    )
    .assert_fails("cannot write old.png");

    assert_eq!(fs::read(folder.path().join("old.png")).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn a_bad_path_is_refused_before_the_work() {
    // The one would have printed its first lines, and the other would have missed its input.
    for command in ["", "cull absent.csv "] {
        let run = Folder::new().run(&format!("{command}--picture nowhere/a.png"));
        run.assert_fails("cannot write nowhere/a.png");
    }
}

#[test]
fn the_input_and_a_read_only_file_are_never_replaced() {
    let folder = Folder::new().with("a.png", TABLE).with("kept.png", TABLE);
    let kept = folder.path().join("kept.png");
    let mut permissions = kept.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(kept, permissions).unwrap();
    for (name, cause) in [("./a.png", "it is the input"), ("kept.png", "read-only")] {
        let run = folder.run(&format!("cull a.png --picture {name}"));
        run.assert_fails(cause);
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), TABLE);
    }
}

#[cfg(unix)]
#[test]
fn a_link_leads_only_to_a_picture_which_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let files = ["a.csv", "b.pk3", "old.png"];
    let folder = files
        .iter()
        .fold(Folder::new(), |folder, name| folder.with(name, TABLE));
    let at = |name: &str| folder.path().join(name);
    let through_link_to = |target: &str| {
        let link = format!("to-{target}.png");
        symlink(target, at(&link)).unwrap();
        let run = folder.run(&format!("cull a.csv --json --picture {link}"));
        assert!(at(&link).is_symlink());
        run
    };
    through_link_to("a.csv").assert_fails("it is the input");
    through_link_to("b.pk3").assert_fails("b.pk3, whose name does not end in .png");
    through_link_to("absent.png").assert_fails("broken link");
    for name in files {
        assert_eq!(fs::read_to_string(at(name)).unwrap(), TABLE);
    }

    fs::set_permissions(at("old.png"), fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(through_link_to("old.png").visible(), [0]);
    assert!(fs::read(at("old.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(
        at("old.png").metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
}
