//! What the practice pages and the classroom's pages share.
#![cfg(target_arch = "wasm32")]

pub mod dialog;
pub mod editor;
pub mod header;
pub mod http;
pub mod report;
pub mod split;
pub mod storage;
pub mod tabs;
pub mod widgets;
pub mod work;
