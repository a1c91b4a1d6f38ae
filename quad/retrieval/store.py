"""Nearest vectors from an in-memory ChromaDB, in an order that never varies."""

import uuid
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
    """In memory, because Chroma's files are unsafe across processes and could go stale."""
    import chromadb

    # Given here so that no CHROMA_* variable or .env file can send anything elsewhere.
    settings = chromadb.Settings(
        _env_file=None,
        anonymized_telemetry=False,
        chroma_api_impl="chromadb.api.rust.RustBindingsAPI",
        chroma_otel_granularity="none",
        chroma_otel_collection_endpoint="",
    )
    return chromadb.EphemeralClient(settings)


class Store:
    """Chroma's graph differs from build to build, so it only proposes; exact cosines decide."""

    def __init__(self, ids: Sequence[str], vectors: Vectors) -> None:
        # Copies of one vector would form an island in the graph, so they share a node.
        self._vectors, nodes = np.unique(vectors, axis=0, return_inverse=True)
        size = len(self._vectors)
        self._ids: list[list[str]] = [[] for _ in range(size)]
        for entry, node in zip(ids, nodes.ravel(), strict=True):
            self._ids[node].append(entry)
        self._collection = _client().create_collection(
            f"quad-{uuid.uuid4().hex}",
            embedding_function=None,
            configuration={"hnsw": {"space": "cosine", "ef_search": size}},
        )
        step = _client().get_max_batch_size()
        for start in range(0, size, step):
            batch = self._vectors[start : start + step]
            names = [str(start + offset) for offset in range(len(batch))]
            self._collection.upsert(names, embeddings=batch)
        # A search walks the whole graph, which can still leave out a node that nothing links to.
        self._unlinked = set(range(size)) - set(self._query(self._vectors[0], size)[0])

    def nearest(self, query: Vectors, count: int) -> list[str]:
        """Ids by falling cosine similarity, and by id where that is equal."""
        size, wanted = len(self._vectors), count + _SPARE
        nodes, distances = self._query(query, min(wanted, size))
        while len(nodes) == wanted < size and distances[-1] - distances[count - 1] < _TIE:
            wanted *= 4
            nodes, distances = self._query(query, min(wanted, size))
        ranked = sorted(
            (-_cosine(query, self._vectors[node]), entry)
            for node in self._unlinked.union(nodes)
            for entry in self._ids[node]
        )
        return [entry for _, entry in ranked[:count]]

    def _query(self, vector: Vectors, count: int) -> tuple[list[int], list[float]]:
        found = self._collection.query([vector], n_results=count, include=["distances"])
        return [int(name) for name in found["ids"][0]], found["distances"][0]


def _cosine(first: Vectors, second: Vectors) -> float:
    a, b = first.astype(np.float64), second.astype(np.float64)
    lengths = np.linalg.norm(a) * np.linalg.norm(b)
    return round(float(a @ b / lengths), 12) if lengths else 0.0
