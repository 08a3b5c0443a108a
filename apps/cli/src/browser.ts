import open from "open";

/** With no screen, as over SSH, a browser in the terminal would use the link up. */
export async function openInBrowser(url: string): Promise<void> {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, BROWSER } = process.env;
  if (process.platform !== "linux" || DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME || BROWSER) await open(url);
}
