//! The Web Worker that judges kernels in the tab.
