mod scaling;
mod traces;
