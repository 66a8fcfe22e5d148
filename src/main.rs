/// A job is over in milliseconds, and with the system's allocator much of that goes to page faults.
#[cfg(not(target_family = "wasm"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    clipwright::cli::main()
}
