//! Collects the files that a program leaves. It hands over its working folder as it starts, which keeps that
//! folder alive after the jail has gone.

use std::fs::File;
use std::io::{IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use rustix::fs::{Dir, Mode, OFlags};
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};

use super::{Files, is_plain_name};
use crate::jail::Limits;

/// Regular files with plain names, up to the jail's limits, which links and holes would get round.
pub fn collect(socket: &UnixStream, limits: &Limits) -> Files {
    let mut files = Files::new();
    let (mut room, mut entries_left) = (limits.scratch_bytes, limits.scratch_files);
    let mut folders = Vec::from_iter(receive_folder(socket).map(|folder| (String::new(), folder)));
    while let Some((path, folder)) = folders.pop() {
        for entry in Dir::read_from(&folder).into_iter().flatten().flatten() {
            let name = format!("{path}{}", entry.file_name().to_string_lossy());
            if entries_left == 0 || !is_plain_name(&name) {
                continue;
            }
            entries_left -= 1;
            let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let Ok(file) =
                rustix::fs::openat(&folder, entry.file_name(), flags, Mode::empty()).map(File::from)
            else {
                continue;
            };
            let mut bytes = Vec::new();
            match file.metadata() {
                Ok(facts) if facts.is_dir() && folders.len() < 32 => folders.push((name + "/", file.into())),
                Ok(facts)
                    if facts.is_file() && facts.len() <= room && (&file).read_to_end(&mut bytes).is_ok() =>
                {
                    room -= facts.len();
                    files.insert(name, bytes);
                }
                _ => {}
            }
        }
    }
    files
}

fn receive_folder(socket: &UnixStream) -> Option<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
    rustix::net::recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags).ok()?;
    let RecvAncillaryMessage::ScmRights(mut descriptors) = control.drain().next()? else { return None };
    // The program chooses what it sends. Of all that it can open, only its own folder can be written.
    let is_writable = |folder: &OwnedFd| {
        let is_in_memory = rustix::fs::fstatfs(folder).is_ok_and(|facts| facts.f_type == libc::TMPFS_MAGIC);
        is_in_memory
            && rustix::fs::fstatvfs(folder)
                .is_ok_and(|facts| !facts.f_flag.contains(rustix::fs::StatVfsMountFlags::RDONLY))
    };
    descriptors.next().filter(is_writable)
}
