//! The jail, the compilers and the runner that executes students' code.
