//! octacull against its peers: `cargo bench -p octacull-benches --bench compare -- --help`.

#[global_allocator]
static ALLOCATOR: octacull_benches::Metered = octacull_benches::Metered;

fn main() -> std::process::ExitCode {
    octacull_benches::main()
}
