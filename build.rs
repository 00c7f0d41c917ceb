//! Gives the binary a digest of its source. What one build worked out from a page holds for no other, even of the same version.

use std::hash::{DefaultHasher, Hasher};
use std::io::{Result, Write};
use std::path::Path;

fn add(path: &Path, digest: &mut DefaultHasher) -> Result<()> {
    if path.is_file() {
        digest.write(&std::fs::read(path)?);
        return Ok(());
    }
    let mut paths = path
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| add(path, digest))
}

fn main() -> Result<()> {
    let (mut digest, mut cargo) = (DefaultHasher::new(), std::io::stdout());
    for path in ["Cargo.lock", "data", "src"].map(Path::new) {
        writeln!(cargo, "cargo::rerun-if-changed={}", path.display())?;
        add(path, &mut digest)?;
    }
    writeln!(
        cargo,
        "cargo::rustc-env=READYGATE_SOURCE_DIGEST={:x}",
        digest.finish()
    )
}
