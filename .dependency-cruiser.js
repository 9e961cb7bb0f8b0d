// A folder of src/ imports only from those after it.
const layers = "cli api explore confirm report run trace checkers profile store tables runtime spec model values".split(
  " ",
);

const forbid = (name, from, to) => ({ name, severity: "error", from, to });

/** Nothing outside the folder imports anything in it but its index. */
const oneDoor = (folder) =>
  forbid(
    `${folder}-only-through-its-index`,
    { pathNot: `^src/${folder}/` },
    { path: `^src/${folder}/(?!index\\.ts$)` },
  );

export default {
  forbidden: [
    forbid("no-cycle", {}, { circular: true }),
    ...layers.map((layer, position) =>
      forbid(
        "only-layers-below",
        { path: `^src/${layer}/` },
        {
          path: [
            layer === "cli" ? "^src/(?!entry)[^/]+$" : "^src/[^/]+$",
            "^specs/",
            ...layers.slice(0, position).map((above) => `^src/${above}/`),
          ],
        },
      ),
    ),
    forbid("every-folder-is-a-layer", {}, { path: `^src/(?!(${layers.join("|")})/).+/` }),
    forbid("not-the-package-itself", {}, { path: "^(everyrun|dist)(/|$)", pathNot: "package\\.json$" }),
    oneDoor("tables"),
    oneDoor("store"),
    forbid("store-knows-no-model", { path: "^src/store/" }, { path: "^src/(?!store/|runtime/)" }),
    forbid(
      "strategies-stand-apart",
      { path: "^src/checkers/([^/]+)", pathNot: "^src/checkers/(auto|partitioned)/" },
      { path: "^src/checkers/[^/]+/", pathNot: "^src/checkers/$1/" },
    ),
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: "^(node_modules|dist)/" } },
};
