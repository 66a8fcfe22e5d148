//! The operating system as the host.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
#[cfg(feature = "cli")]
pub(crate) use std::thread::sleep;
use std::time::{Duration, Instant};

use super::{Ended, Ending, Program};

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

pub(crate) fn is_windows() -> bool {
    cfg!(windows)
}

/// An error means that it could not be started.
pub(crate) fn run(program: &Program) -> io::Result<Ended> {
    let mut log = tempfile::tempfile_in(program.scratch)?;
    // Windows itself finds only an .exe, and npm is a .cmd there.
    let found = cfg!(windows)
        .then(|| which::which_in(&program.words[0], std::env::var_os("PATH"), program.folder).ok());
    let mut command = Command::new(found.flatten().map_or_else(|| program.words[0].clone(), Into::into));
    command.args(&program.words[1..]).current_dir(program.folder);
    let child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
    let how = wait(child, program.timeout_s);
    Ok(Ended { how, log: tail(&mut log, program.log_bytes).unwrap_or_default() })
}

fn wait(mut child: Child, timeout_s: f32) -> Ending {
    let deadline = Instant::now() + Duration::from_secs_f32(timeout_s);
    loop {
        match child.try_wait() {
            Ok(Some(status)) if status.success() => return Ending::Succeeded,
            Ok(Some(status)) => return Ending::Failed(status.to_string()),
            Ok(None) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            _ => {
                stop_descendants(child.id());
                let _ = child.kill().and(child.wait());
                return Ending::TimedOut;
            }
        }
    }
}

/// An engine is often started by a script. A process group of its own would keep Ctrl-C from reaching either.
fn stop_descendants(id: u32) {
    if cfg!(windows) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
        return;
    }
    let Ok(table) = Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output() else { return };
    let table = String::from_utf8_lossy(&table.stdout);
    let numbers: Vec<u32> = table.split_whitespace().flat_map(str::parse).collect();
    let (mut family, mut next) = (vec![id], 0);
    while let Some(&parent) = family.get(next) {
        family.extend(numbers.as_chunks().0.iter().filter(|[_, own]| *own == parent).map(|[child, _]| child));
        next += 1;
    }
    let _ = Command::new("kill").arg("-KILL").args(family.iter().map(u32::to_string)).output();
}

fn tail(log: &mut File, length: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(length)))?;
    log.take(length).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
