export const PAGE_BYTES = 65_536;
/** The first pages of every memory hold the kernel modules' constants, one page a module. */
export const STATIC_PAGES = 32;
/** WebAssembly's limit of 4 GiB. */
export const MAXIMUM_PAGES = 65_536;
