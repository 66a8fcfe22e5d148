//! Names this build by its source, so that `build` never reuses what another one has worked out.

use std::path::Path;
use std::{env, fs, io};

fn hash(path: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    if !path.is_dir() {
        return hasher.update_reader(fs::File::open(path)?).map(drop);
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| hash(path, hasher))
}

fn main() -> io::Result<()> {
    let mut hasher = blake3::Hasher::new();
    hash(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!(
        "cargo::rustc-env=CLIPWRIGHT_BUILD={} {}",
        hasher.finalize(),
        env::var("TARGET").unwrap_or_default()
    );
    Ok(())
}
