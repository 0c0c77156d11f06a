"""One build from start to finish, a method a stage. The flow gives each stage its task."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cleaners.errors import CurationError
from corpus import assembly
from corpus.cleaning import Job, run_job
from corpus.duplicates import Deduplicated, deduplicate
from corpus.entries import is_whole
from corpus.freezing.lock import Lock, hashes_of, record_sources
from corpus.ledger import Record, draw_up
from corpus.recipe import load_recipe
from corpus.selecting import select_sources
from corpus.summary import Summary
from corpus.workspace import Workspace
from sources.candidate import Candidate, book_order
from sources.files import take_in
from sources.gutenberg import Gutenberg
from sources.store import Store

# Prefect's server, not the work, limits the number of tasks.
MOST_BATCHES = 12
SMALLEST_BATCH = 10


class Build:
    def __init__(self, workspace: Path, *, refresh: bool = False, locked: bool = False) -> None:
        self.workspace = Workspace.at(workspace)
        self.recipe = load_recipe(workspace)
        self._locked = Lock.read(self.workspace.root) if locked else None
        self._refresh = refresh
        self._store = Store(self.workspace.cache)
        self.gutenberg = Gutenberg(self.recipe.gutenberg, self.workspace.root, self._store, refresh)
        self.sources: list[Candidate] = []
        self._records: list[Record] = []

    @contextmanager
    def lock(self, say: Callable[[str], None]) -> Iterator[None]:
        """One build at a time in a workspace. The system frees the lock however a build ends."""
        lock = FileLock(self.workspace.build_lock)
        try:
            held = lock.acquire(timeout=0)
        except Timeout:
            say("Waiting for another build in this workspace to finish.")
            held = lock.acquire()
        with held:
            yield

    def select(self) -> list[slice]:
        """Finds every source that the recipe asks for, and gives batches of them."""
        if self._locked:
            sources = self._locked.select(self.recipe, self.workspace)
        else:
            sources = select_sources(self.recipe, self.workspace, self.gutenberg)
        self.sources = sorted(sources, key=lambda source: book_order(source.book_id))
        size = max(SMALLEST_BATCH, -(-len(sources) // MOST_BATCHES))
        return [slice(at, min(at + size, len(sources))) for at in range(0, len(sources), size)]

    def is_latest(self) -> bool:
        """Whether the latest build is this one, and nothing it came from has been touched since.

        This goes by dates, to spare reading the cache. Any other build checks each file's bytes.
        """
        if self._locked or self._refresh or not self._untouched([self.workspace.recipe]):
            return False
        sources = list(filter(None, map(self._recalled, self.sources)))
        files = [self._store.path(sha256) for source in sources for sha256 in hashes_of(source)]
        if is_latest := (
            len(sources) == len(self.sources)
            and assembly.build_id(sources, self.recipe) == self.workspace.latest.resolve().name
            and self._untouched([*files, self.workspace.latest / "build.json"])
        ):
            self.sources = sources
        return is_latest

    def fetch(self, batch: slice) -> None:
        locked = self._locked
        self.sources[batch] = [
            locked.fetch(source, self.workspace, self._fetched) if locked else self._fetched(source)
            for source in self.sources[batch]
        ]

    def clean(self, batch: slice, pool: Executor) -> int:
        """Cleans what the cache does not hold yet, and says how many sources that was."""
        readable = (s for s in self.sources[batch] if s.raw_sha256 and not s.dropped)
        jobs = [Job.of(source, self.recipe, self.workspace.cache) for source in readable]
        jobs = [job for job in jobs if not is_whole(job.entry)]
        try:
            return len(list(pool.map(run_job, jobs)))
        except BrokenProcessPool:
            raise CurationError(
                "A worker process died, perhaps for want of memory. The books cleaned so far are "
                "kept: build again to go on, with fewer --workers if it happens again."
            ) from None

    @property
    def id(self) -> str:
        """Known once every source is fetched."""
        return assembly.build_id(self.sources, self.recipe)

    def take_stock(self) -> bool:
        """Checks that enough books are at hand. False if this very build was made before."""
        self._records = draw_up(self.sources, self.recipe, self.workspace.cache)
        return not (self.workspace.builds / self.id).exists()

    def deduplicate(self) -> Deduplicated:
        return deduplicate(self._records, self.recipe.duplicates.keep, self.workspace.cache)

    def assemble(self, books: Deduplicated, run_id: str | None = None) -> None:
        assembly.assemble(books, self.recipe, self.workspace, self.id, run_id)

    def publish(self) -> Summary:
        folder = self.workspace.builds / self.id
        record_sources(folder, self.sources)
        if self._locked:
            self._locked.check(folder)
        return assembly.publish(self.workspace, folder.name)

    def _fetched(self, source: Candidate) -> Candidate:
        if source.dropped:
            return source
        if not source.from_gutenberg:
            return take_in(source, self.workspace.root, self._store)
        return self.gutenberg.fetch(source, self._is_included(source))

    def _recalled(self, source: Candidate) -> Candidate | None:
        if source.dropped or not source.from_gutenberg:
            return self._fetched(source)
        return self.gutenberg.recalled(source, self._is_included(source))

    def _is_included(self, source: Candidate) -> bool:
        return source.book_id in self.recipe.shelves[source.shelf].include

    def _untouched(self, paths: Iterable[Path]) -> bool:
        """Since the last build ended, which it does by making the link `latest` anew."""
        try:
            built = self.workspace.latest.lstat().st_mtime_ns
            return all(path.stat().st_mtime_ns <= built for path in paths)
        except FileNotFoundError:
            return False
