#!/usr/bin/env python3
"""usage: judge_speed.py BINARY ROWS.jsonl...

Times the rules judge on the rows, and each local model beside PyTorch on the same pairs and threads.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModelForSequenceClassification, PreTrainedTokenizerFast

REVISIONS = {
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
}
ROUNDS = 3
TIMED_ROWS = 30_000
BATCH_SIZES = (8, 32)


def rules_rows_a_second(binary: str, rows: list[bytes]) -> float:
    many = b"\n".join((rows * (TIMED_ROWS // len(rows) + 1))[:TIMED_ROWS])
    started = time.perf_counter()
    done = subprocess.run([binary, "judge", "-", "--judge", "rules"], input=many, stdout=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - started
    if len(done.stdout.splitlines()) != TIMED_ROWS:
        sys.exit("the rules judge did not judge every row")
    return TIMED_ROWS / seconds


def ours(binary: str, rows: list[bytes], name: str, threads: int) -> tuple[float, list[list[str]], list[float]]:
    """The seconds, the pairs and their odds of entailment, as the debugging log gives them."""
    variables = {"CHATBOT_LOG": "debug", "RAYON_NUM_THREADS": str(threads)}
    command = [binary, "judge", "-", "--judge", "local"]
    done = subprocess.run(command, input=b"\n".join(rows), capture_output=True, env=os.environ | variables, check=False)
    parts = [json.loads(line.split(b" weighed ", 1)[1]) for line in done.stderr.splitlines() if b" weighed {" in line]
    parts = [part for part in parts if part["model"] == name]
    pairs = [pair for part in parts for pair in part["pairs"]]
    return sum(part["seconds"] for part in parts), pairs, [odds["entailment"] for part in parts for odds in part["odds"]]


def theirs(model: Any, tokenizer: Any, pairs: list[list[str]], batch_size: int) -> tuple[float, list[float]]:
    """Pairs of like length are batched together, which spares PyTorch most of its padding."""
    started, odds = time.perf_counter(), [0.0] * len(pairs)
    order = sorted(range(len(pairs)), key=lambda index: len("".join(pairs[index])))
    for start in range(0, len(order), batch_size):
        places = order[start : start + batch_size]
        premises, hypotheses = ([pairs[place][side] for place in places] for side in (0, 1))
        inputs = tokenizer(premises, hypotheses, padding=True, truncation=True, max_length=512, return_tensors="pt")
        with torch.inference_mode():
            for place, entailment in zip(places, model(**inputs).logits.softmax(-1)[:, model.config.label2id["entailment"]].tolist(), strict=True):
                odds[place] = entailment
    return time.perf_counter() - started, odds


def compare(binary: str, rows: list[bytes], name: str) -> None:
    if not ours(binary, rows, name, 2)[1]:
        return
    revision = REVISIONS[name]
    # Half precision is much slower on a processor.
    model = AutoModelForSequenceClassification.from_pretrained(name, revision=revision, dtype=torch.float32).eval()
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=hf_hub_download(name, "tokenizer.json", revision=revision), pad_token="[PAD]")
    for threads in (1, 2):
        torch.set_num_threads(threads)
        ratios = []
        for _ in range(ROUNDS):
            seconds, pairs, odds = ours(binary, rows, name, threads)
            best, reference = min(theirs(model, tokenizer, pairs, size) for size in BATCH_SIZES)
            ratios.append(seconds / best)
        difference = max(abs(own - other) for own, other in zip(odds, reference, strict=True))
        print(
            f"{name}, threads {threads}: {statistics.median(ratios):.2f} of PyTorch's time on {len(pairs)} pairs "
            f"({seconds / len(pairs) * 1000:.0f} ms a pair); the odds differ by at most {difference:.0e}"
        )


def main(binary: str, *paths: str) -> None:
    rows = [line for path in paths for line in Path(path).read_bytes().splitlines()]
    # This comes first, since a child's peak counts what it shares with this process.
    ours(binary, rows, "", 2)
    print(f"local: at most {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024} MB of memory")
    rate = statistics.median(rules_rows_a_second(binary, rows) for _ in range(ROUNDS))
    print(f"rules: {rate:.0f} rows a second")
    for name in REVISIONS:
        compare(binary, rows, name)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
