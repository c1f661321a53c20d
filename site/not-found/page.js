// The links of 404.html are written for a site at the host's root. This finds the nearest
// folder above the address that holds the site's icon, and leads them there.

const { landmark } = document.documentElement.dataset;
const folders = location.pathname.split("/").slice(0, -1);
for (; folders.length > 1; folders.pop()) {
  const root = `${location.origin}${folders.join("/")}/`;
  const response = await fetch(root + landmark, { method: "HEAD" }).catch(() => undefined);
  if (!response?.ok) continue;
  for (const link of document.querySelectorAll("a")) link.href = root + link.pathname.slice(1);
  break;
}

export {};
