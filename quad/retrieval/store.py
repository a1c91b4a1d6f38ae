"""Nearest vectors from ChromaDB, in an order that never varies."""

import atexit
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from quad.retrieval.embedder import Vectors

_SPARE = 16
# Above the rounding of Chroma's float32 distances.
_TIE = 1e-4


@cache
def _client() -> Any:
    """A database in a folder of this process's own, removed at exit.

    Chroma's files are unsafe across processes. Its in-memory client is shared with any other
    code in the process, and silently empties collections when the limit on open files is low.
    """
    import chromadb

    # Given here so that no CHROMA_* variable or .env file can send anything elsewhere.
    settings = chromadb.Settings(
        _env_file=None,
        anonymized_telemetry=False,
        chroma_api_impl="chromadb.api.rust.RustBindingsAPI",
        chroma_otel_granularity="none",
        chroma_otel_collection_endpoint="",
    )
    folder = tempfile.mkdtemp(prefix="quad-index-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return chromadb.PersistentClient(folder, settings)


def _collection_of(vectors: Vectors) -> Any:
    # Written at once: Chroma unloads collections, and cannot reload one it has not written.
    hnsw = {"space": "cosine", "ef_search": len(vectors), "sync_threshold": 2}
    collection = _client().create_collection(
        f"quad-{uuid.uuid4().hex}", embedding_function=None, configuration={"hnsw": hnsw}
    )
    step = _client().get_max_batch_size()
    for start in range(0, len(vectors), step):
        batch = vectors[start : start + step]
        collection.upsert([str(start + row) for row in range(len(batch))], embeddings=batch)
    return collection


class Store:
    """Chroma's graph differs from build to build, so it only proposes; exact cosines decide."""

    def __init__(self, ids: Sequence[str], vectors: Vectors) -> None:
        # Copies of one vector would form an island in the graph, so they share a node.
        self._vectors, nodes = np.unique(vectors, axis=0, return_inverse=True)
        size = len(self._vectors)
        self._ids: list[list[str]] = [[] for _ in range(size)]
        for entry, node in zip(ids, nodes.ravel(), strict=True):
            self._ids[node].append(entry)
        self._collection = _collection_of(self._vectors)
        weakref.finalize(self, _client().delete_collection, self._collection.name).atexit = False
        # A search walks the whole graph, which can still leave out a node that nothing links to.
        self._unlinked = set(range(size)) - set(self._query(self._vectors[0], size)[0])

    def nearest(self, query: Vectors, count: int) -> list[str]:
        """Ids by falling cosine similarity, and by id where that is equal."""
        size = len(self._vectors)
        nodes, distances = self._query(query, min(count + _SPARE, size))
        if len(nodes) <= count or distances[-1] - distances[count - 1] < _TIE:
            nodes = list(range(size))  # The cut may have fallen among equals: rank them all.
        ranked = sorted(
            (-_cosine(query, self._vectors[node]), entry)
            for node in self._unlinked.union(nodes)
            for entry in self._ids[node]
        )
        return [entry for _, entry in ranked[:count]]

    def _query(self, vector: Vectors, count: int) -> tuple[list[int], list[float]]:
        if len(self._vectors) == 1:  # Too few for Chroma to write, and nothing to search.
            return [0], [0.0]
        found = self._collection.query([vector], n_results=count, include=["distances"])
        return [int(name) for name in found["ids"][0]], found["distances"][0]


def _cosine(first: Vectors, second: Vectors) -> float:
    a, b = first.astype(np.float64), second.astype(np.float64)
    lengths = np.linalg.norm(a) * np.linalg.norm(b)
    return round(float(a @ b / lengths), 12) if lengths else 0.0
