export const themes = ["system", "light", "dark"] as const;

export function currentTheme(): string {
  return localStorage.getItem("theme") ?? "system";
}

export function restoreTheme(): void {
  document.documentElement.dataset.theme = currentTheme();
}

export function setTheme(theme: string): void {
  localStorage.setItem("theme", theme);
  restoreTheme();
}
