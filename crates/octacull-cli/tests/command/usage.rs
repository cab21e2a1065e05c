//! The demonstration, the help, and the command's manners.

use std::io;

use octacull::SimdLevel;

use crate::support::{Folder, Run, octacull, one_face_bsp, piped};

#[test]
fn the_demonstration_keeps_a_few_percent_of_a_million_boxes() {
    let run = Folder::new().run("");
    let first_word_after = |label: &str| {
        let line = run.text().lines().find_map(|line| line.strip_prefix(label));
        line.unwrap().split_whitespace().next().unwrap()
    };
    assert_eq!(first_word_after("A city of"), "1000000");
    assert_eq!(first_word_after("simd"), SimdLevel::best().name());
    assert!((20_000..100_000).contains(&first_word_after("kept").parse::<u32>().unwrap()));
    for timed in ["build", "octree", "flat scan"] {
        assert!(first_word_after(timed).starts_with(|c: char| c.is_ascii_digit()));
    }
    assert_eq!(run.text().contains("not optimised"), cfg!(debug_assertions));
}

#[test]
fn help_and_version() {
    let folder = Folder::new();
    assert!(
        folder
            .run("--help")
            .text()
            .contains("Usage: octacull [COMMAND]")
    );
    assert!(
        folder
            .run("cull --help")
            .text()
            .contains("--fov-y <DEGREES>")
    );
    assert_eq!(
        folder.run("--version").text(),
        concat!("octacull ", env!("CARGO_PKG_VERSION"), "\n")
    );
}

#[test]
fn a_usage_error_is_one_line() {
    for (args, cause) in [
        ("cull", "not provided: <INPUT>"),
        ("cul", "a similar subcommand exists: 'cull'"),
        ("cull a.csv --jsn", "a similar argument exists: '--json'"),
        ("cull a.csv --near", "a value is required for '--near <N>'"),
        ("info a.bsp b.bsp", "unexpected argument 'b.bsp'"),
    ] {
        let run = Folder::new().run(args);
        run.assert_fails(cause);
        assert_eq!(run.status, 2);
    }
}

#[test]
fn arguments_never_come_back_as_control_codes() {
    let text = "a\n\n\u{1b}[2J\u{9b}\u{202e}";
    for before in [
        "",
        "--",
        "cull ",
        "cull a.csv --near ",
        "cull a.csv --simd ",
        "cull a.csv --depth ",
    ] {
        let run = Folder::new().run(&format!("{before}{text}"));
        run.assert_fails(r"a\n\n\u{1b}[2J\u{9b}\u{202e}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new().with("a.bsp", one_face_bsp());
    for args in [
        "--help",
        "cull a.bsp",
        "cull a.bsp --json",
        "info a.bsp",
        "info a.bsp --json",
    ] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let run = Run::of(piped(&mut octacull(folder.path(), args)).stdout(writer));
        assert_eq!((run.status, &*run.stderr), (0, ""), "{args}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::new().with("a.bsp", one_face_bsp());
    let full = std::fs::File::options()
        .write(true)
        .open("/dev/full")
        .unwrap();
    let run = Run::of(octacull(folder.path(), "cull a.bsp --json").stdout(full));
    run.assert_fails("cannot write to standard output");
}
