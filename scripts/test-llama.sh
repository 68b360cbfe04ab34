#!/usr/bin/env bash
# usage: test-llama.sh BINARY
# Runs the demo with `--judge llm`, and `dev`, against a real llama.cpp server. The model is tiny: this proves the wire,
# not the judgement.
set -euo pipefail
binary=$(realpath "$1")
cd "$(dirname "$0")/.."
folder=$PWD/target/llama
mkdir -p "$folder"

server=$(command -v llama-server || echo "$folder/server/bin/llama-server")
if [[ ! -x $server ]]; then
  conda=$(command -v micromamba || command -v conda) || { echo "Install llama.cpp or micromamba first." >&2 && exit 1; }
  "$conda" create --yes --quiet --prefix "$folder/server" --override-channels --channel conda-forge llama.cpp
fi
if [[ ! -f $folder/model.gguf ]]; then
  python3 -m venv "$folder/python"
  "$folder/python/bin/pip" install --quiet --disable-pip-version-check gguf huggingface_hub numpy
  "$folder/python/bin/python" scripts/make_gguf.py HuggingFaceTB/SmolLM2-135M-Instruct "$folder/part.gguf"
  mv "$folder/part.gguf" "$folder/model.gguf"
fi

free_port() { python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }
port=$(free_port)
"$server" --model "$folder/model.gguf" --host 127.0.0.1 --port "$port" --ctx-size 8192 --n-predict 400 --jinja >"$folder/log" 2>&1 &
trap 'kill $!' EXIT
curl --silent --show-error --fail --retry 60 --retry-delay 1 --retry-all-errors --output /dev/null "http://127.0.0.1:$port/health" 2>/dev/null

cd "$folder"
rm -f result.json
export CHATBOT_MODEL=llamacpp/tiny CHATBOT_MODEL_URL=http://127.0.0.1:$port
"$binary" demo --judge llm --no-cache --json result.json || [[ $? == 1 ]]
python3 - <<'CHECK'
import json

result = json.load(open("result.json"))
judged = [result["categories"][key] for key in ("functional_accuracy", "fallback_handling", "conversation_continuity", "conversation_flow")]
items = [item for category in judged for key in ("qa_pairs", "probe_results", "flow_steps") for item in category[key]]
assert items and all(item["judge"] == "llm" and item["verdict"] != "BLOCKED" for item in items), items
assert result["model_usage"]["input_tokens"] > 0 and result["model_usage"]["output_tokens"] > 0
print(f"llama.cpp gave a verdict for each of {len(items)} replies: {result['model_usage']}")
CHECK

rm -rf app && mkdir app
printf '[dev]\ndevOutputPattern = "^Serving HTTP"\nmaxAutomationSteps = 2\n' >app/chatbot-tester.toml
echo '<title>Tea shop</title><script>console.error("The cart is missing")</script>' >app/index.html
app_port=$(free_port)
grep -c launch_slot_ log >requests
"$binary" dev "http://127.0.0.1:$app_port" --workspace app --prompt "Write a host-script block that returns document.title." \
  --save conversation.json -- python3 -m http.server --bind 127.0.0.1 "$app_port" || [[ $? == 1 ]]
python3 - <<'CHECK'
import json

saved = json.load(open("conversation.json"))
kinds = [entry["kind"] for entry in saved["entries"]]
assert saved["status"] in ("finished", "step_limit") and saved["report"], saved
# The client asks again with no stream only after an empty one, so a request for each reply means that each was streamed.
assert open("log").read().count("launch_slot_") - int(open("requests").read()) == kinds.count("reply")
print(f"llama.cpp streamed {kinds.count('reply')} replies, of which {kinds.count('step')} held a script")
CHECK
