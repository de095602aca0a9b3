//! Tests of the built binary, used as its users use it. `./x build` must have made the runner and the web files.

mod answers;
mod cli;
mod export;
mod http;
mod program_exercise;
mod programs;
mod run;
mod server;
mod standalone;
mod timing;
