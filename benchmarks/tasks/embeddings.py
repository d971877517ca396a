"""Sentence embeddings by all-MiniLM-L6-v2, a pretrained peer. They are kept on disk once made."""

import hashlib
import os
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS, WIDTH, BATCH = 128, 384, 16
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ngraph-benchmarks")


def embed(texts):
    """Texts x 384, in rows of length 1: the mean over each text's first 128 tokens."""
    texts = list(texts)
    keys = [hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest() for text in texts]
    CACHE.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(CACHE / f"minilm-{MAX_TOKENS}.sqlite", timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

        def stored(key):
            return store.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()

        missing = {key: text for key, text in zip(keys, texts, strict=True) if not stored(key)}
        for batch_keys, vectors in _embed_in_batches(missing):
            with store:  # a batch at a time, so that an interrupted run keeps its work
                rows = zip(batch_keys, map(np.ndarray.tobytes, vectors), strict=True)
                store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        joined = bytearray().join(stored(key)[0] for key in keys)
    return np.frombuffer(joined, np.float32).reshape(-1, WIDTH)


@cache
def _load():
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS", 0))  # 0 is every core
    weights = hf_hub_download(MODEL, "onnx/model.onnx")
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    return tokenizer.compile(), session


def _embed_in_batches(texts_by_key):
    """Texts of like length share a batch, so that little of it is padding."""
    if not texts_by_key:
        return
    tokenizer, session = _load()
    tokens = {key: tokenizer.encode(text).ids for key, text in texts_by_key.items()}
    keys = sorted(tokens, key=lambda key: len(tokens[key]))
    for start in range(0, len(keys), BATCH):
        batch = keys[start : start + BATCH]
        lengths = np.array([len(tokens[key]) for key in batch])
        is_token = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(is_token.shape, np.int64)
        ids[is_token] = np.concatenate([tokens[key] for key in batch])
        inputs = {
            "input_ids": ids,
            "attention_mask": is_token.astype(np.int64),
            "token_type_ids": np.zeros_like(ids),
        }
        sums = (session.run(None, inputs)[0] * is_token[..., None]).sum(axis=1)
        yield batch, sums / np.linalg.norm(sums, axis=1, keepdims=True)
