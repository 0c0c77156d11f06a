"""Where things are in a workspace."""

from dataclasses import dataclass
from pathlib import Path

from cleaners.errors import CurationError


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, folder: Path | str = ".") -> "Workspace":
        workspace = cls(Path(folder).expanduser().resolve())
        if not workspace.recipe.is_file():
            raise CurationError(
                f"There is no recipe.toml in {workspace.root}. "
                "Go to your workspace, or start one with `bookloom init`."
            )
        return workspace

    @property
    def recipe(self) -> Path:
        return self.root / "recipe.toml"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def build_lock(self) -> Path:
        return self.cache / "build.lock"

    @property
    def builds(self) -> Path:
        return self.root / "builds"

    @property
    def latest(self) -> Path:
        return self.root / "latest"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def grades(self) -> Path:
        return self.root / "grades"

    @property
    def releases(self) -> Path:
        return self.root / "releases"

    @property
    def prefect_home(self) -> Path:
        return self.root / ".prefect"

    @property
    def outputs(self) -> tuple[Path, ...]:
        """What bookloom writes, which a wide `files` pattern must not read back as books."""
        kept = self.builds, self.latest, self.runs, self.grades, self.releases
        return self.cache, self.prefect_home, *kept

    def build(self, name: str = "latest") -> Path:
        """A finished build's folder, by its id, the start of its id, or `latest`."""
        if name == "latest":
            if not (self.latest / "build.json").is_file():
                raise CurationError("Nothing has been built here yet. Run `bookloom build` first.")
            return self.latest.resolve()
        ids = sorted(path.parent.name for path in self.builds.glob("[!.]*/build.json"))
        found = [build_id for build_id in ids if build_id.startswith(name)]
        if len(found) != 1:
            raise CurationError(
                f'{"More than one" if found else "No"} build id begins with "{name}". '
                f"The builds here: {', '.join(ids) or 'none'}."
            )
        return self.builds / found[0]
