//! Running the command line and the outside judges.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub use crate::testing::corpus;

/// Leaves the corpus Knight one sword and one shield.
pub fn without_spares(character: &str) -> Vec<&'static str> {
    let spares = ["1H_Sword_Offhand", "2H_Sword", "Badge_Shield", "Rectangle_Shield", "Spike_Shield"];
    spares
        .into_iter()
        .filter(|_| character.contains("kaykit"))
        .flat_map(|spare| ["--ignore", spare])
        .collect()
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    fn of(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Exit 2, with a message that holds each of `words`.
    #[track_caller]
    pub fn refuses(self, words: &[&str]) {
        let run = self.exits(2);
        for word in words {
            assert!(run.stderr.contains(word), "no {word:?} in: {}", run.stderr);
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }
}

/// The program that CLIPWRIGHT_BIN names by its absolute path, such as the npm package's, or else this build's.
pub fn program() -> PathBuf {
    std::env::var_os("CLIPWRIGHT_BIN").unwrap_or(env!("CARGO_BIN_EXE_clipwright").into()).into()
}

/// Runs `clipwright` in the folder `dir`.
pub fn clipwright(dir: impl AsRef<Path>, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    Run::of(Command::new(program()).current_dir(dir).args(args).output().unwrap())
}

/// Runs a script of `tests/judges` and returns the JSON that it prints.
#[track_caller]
pub fn judge(script: &str, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Value {
    let judges = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/judges");
    assert!(judges.join("node_modules").exists(), "run `npm ci` in tests/judges, or use scripts/test");
    Run::of(Command::new("node").arg(judges.join(script)).args(args).output().unwrap()).exits(0).json()
}

/// A GLB's JSON, and all that follows it.
fn chunks(file: impl AsRef<Path>) -> (Value, Vec<u8>) {
    let mut bytes = std::fs::read(file).unwrap();
    let rest = bytes.split_off(20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize);
    (serde_json::from_slice(&bytes[20..]).unwrap(), rest)
}

pub fn glb_json(file: impl AsRef<Path>) -> Value {
    chunks(file).0
}

pub fn glb_bin(file: impl AsRef<Path>) -> Vec<u8> {
    chunks(file).1.split_off(8)
}

/// Copies a GLB with other JSON.
pub fn edit_glb(from: impl AsRef<Path>, to: impl AsRef<Path>, edit: impl FnOnce(&mut Value)) {
    let (mut json, rest) = chunks(from);
    edit(&mut json);
    let mut text = json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [whole, own] = [20 + text.len() + rest.len(), text.len()].map(|length| (length as u32).to_le_bytes());
    std::fs::write(to, [b"glTF\x02\0\0\0", &whole[..], &own, b"JSON", &text, &rest].concat()).unwrap();
}

/// The path of a file of the demo, with whatever follows its name.
pub fn demo_file(name: &str) -> String {
    crate::demo::folder().join(name).display().to_string()
}

/// A report's entry for one check.
pub fn check<'a>(report: &'a Value, id: &str) -> &'a Value {
    report["checks"].as_array().unwrap().iter().find(|check| check["id"] == id).unwrap()
}
