mod building;
mod corpus;
mod device_code;
mod running;
mod virtual_time;

use warpschool_api::{DeviceChoice, Report};
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::program::{self, Options, Sources};

use crate::SANDBOX;

fn sources(files: &[(&str, &str)]) -> Sources {
    Sources::new(files.iter().map(|&(name, text)| (name.into(), text.into())))
}

fn run_on(device: DeviceChoice, files: &[(&str, &str)]) -> Report {
    program::run(&SANDBOX, &sources(files), device, Options::default(), &Cancel::default(), |_| {})
        .unwrap()
        .report
}

fn run(files: &[(&str, &str)]) -> Report {
    run_on(DeviceChoice::Simulator, files)
}
