//! The `readygate` command.

// The system allocator of static Linux builds is slow under many threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    readygate::run()
}
