//! The `assetfs` program.

fn main() -> std::process::ExitCode {
    assetfs::cli::main()
}
