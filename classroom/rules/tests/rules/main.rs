mod download;
mod grade;
mod gradebook_file;
mod roster;
mod samples;
mod sheet;
mod similarity;
