//! panetap: answer the prompts in your tmux panes from a phone.

mod cli {
    pub mod parse;
}

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Show how a saved screen is read
    Parse(cli::parse::Args),
}

fn main() -> anyhow::Result<()> {
    let Command::Parse(args) = Command::parse();
    print!("{}", cli::parse::run(&args, pane_parser::Profiles::built_in())?);
    Ok(())
}
