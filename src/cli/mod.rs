//! The command line: arguments in, text or JSON out. One file per command, and no logic.

mod add;
mod build;
mod check;
mod clips;
mod compare;
mod completions;
mod console;
mod contact;
mod demo;
mod equip;
mod export;
mod graft;
mod init;
mod inspect;
mod partner;
mod reweight;
mod ride;
mod sfx;
mod sheet;
mod stride;
mod studio;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use console::Console;

/// The heading of the flags that every command takes.
const GLOBAL: &str = "Options of every command";

/// Any clip on any rigged character: feet planted, art untouched.
#[derive(Parser)]
#[command(name = "clipwright", version)]
#[command(
    after_help = "Start with `clipwright demo`, which needs no files. Each command's --help has examples.
Exit 0: done, and every check passed. 1: a check failed. 2: bad usage or bad input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    console: Console,
    /// How many threads to use [default: one per core]
    #[arg(long, global = true, help_heading = GLOBAL, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Add(add::Args),
    Graft(graft::Args),
    Check(check::Args),
    Inspect(inspect::Args),
    Compare(compare::Args),
    Stride(stride::Args),
    Sheet(sheet::Args),
    Contact(contact::Args),
    Ride(ride::Args),
    Equip(equip::Args),
    Reweight(reweight::Args),
    Sfx(sfx::Args),
    Export(export::Args),
    Init(init::Args),
    Build(build::Args),
    Studio(studio::Args),
    Completions(completions::Args),
}

/// Runs the command line. Exit 0: done and passed. 1: a check failed. 2: bad usage or bad input.
pub fn main() -> ExitCode {
    let Cli { command, console, threads } = terminal::parse();
    // This thread is one of the pool's, which saves handing it each step. It fails only if a pool exists already.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(terminal::threads(threads));
    let _ = pool.use_current_thread().build_global();
    let passed = match command {
        Command::Demo(args) => demo::run(args, &console),
        Command::Add(args) => add::run(args, &console),
        Command::Graft(args) => graft::run(args, &console),
        Command::Check(args) => check::run(args, &console),
        Command::Inspect(args) => inspect::run(args, &console),
        Command::Compare(args) => compare::run(args, &console),
        Command::Stride(args) => stride::run(args, &console),
        Command::Sheet(args) => sheet::run(args, &console),
        Command::Contact(args) => contact::run(args, &console),
        Command::Ride(args) => ride::run(args, &console),
        Command::Equip(args) => equip::run(args, &console),
        Command::Reweight(args) => reweight::run(args, &console),
        Command::Sfx(args) => sfx::run(args, &console),
        Command::Export(args) => export::run(args, &console),
        Command::Init(args) => init::run(args, &console),
        Command::Build(args) => build::run(args, &console),
        Command::Studio(args) => studio::run(args, &console),
        Command::Completions(args) => completions::run(args, &console),
    };
    match passed {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            console.error(&error);
            ExitCode::from(2)
        }
    }
}
