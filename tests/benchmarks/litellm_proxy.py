"""The LiteLLM proxy with its Presidio guardrail, all on loopback. It needs an environment of its own."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import requests
import uvicorn

from tests.server import eventually
from tests.services import free_port

KEY = "sk-benchmark"
MODEL = "recorder"
# It would otherwise download each of these.
BUNDLED = ["MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"]


@contextmanager
def running(executable, provider):
    """Its base URL."""
    port, presidio_port = free_port(), free_port()
    presidio = f"http://127.0.0.1:{presidio_port}"
    model = {"model": f"openai/{MODEL}", "api_base": provider.base_url, "api_key": "test"}
    guardrail = {"guardrail": "presidio", "mode": "pre_call", "default_on": True, "output_parse_pii": True}
    # Without it the restored reply is masked again.
    guardrail["presidio_filter_scope"] = "input"
    config = {
        "model_list": [{"model_name": MODEL, "litellm_params": model}],
        "guardrails": [{"guardrail_name": "presidio", "litellm_params": guardrail}],
        "general_settings": {"master_key": KEY},
    }
    env = os.environ | {f"LITELLM_LOCAL_{name}": "True" for name in BUNDLED}
    env |= {"PRESIDIO_ANALYZER_API_BASE": presidio, "PRESIDIO_ANONYMIZER_API_BASE": presidio, "PYTHONPATH": ""}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        (path := Path(folder, "config.yaml")).write_text(json.dumps(config))
        log = running.enter_context(Path(folder, "log").open("w"))

        def start(command, url, **options):
            process = running.enter_context(subprocess.Popen(command, stdout=log, stderr=log, **options))
            running.callback(process.terminate)
            eventually(lambda: process.poll() is not None or _answers(url), timeout=180)
            assert process.poll() is None, Path(log.name).read_text()

        start([sys.executable, "-m", __name__, str(presidio_port)], presidio)
        proxy = [executable, "--config", path, "--host", "127.0.0.1", "--port", str(port)]
        start(proxy, f"http://127.0.0.1:{port}/health/liveliness", env=env, cwd=folder)
        yield f"http://127.0.0.1:{port}/v1"


def _answers(url):
    with suppress(requests.ConnectionError):
        return requests.get(url, timeout=30) is not None


def serve_presidio(port):
    """The two routes of Presidio's containers that the guardrail calls."""
    from presidio_analyzer import AnalyzerEngine
    from presidio_anonymizer import AnonymizerEngine, RecognizerResult

    from engine.evaluation.baseline import stock_recognizers

    analyzer, anonymizer = AnalyzerEngine(registry=stock_recognizers()), AnonymizerEngine()

    def answer(path, asked):
        if path == "/analyze":
            return json.dumps([found.to_dict() for found in analyzer.analyze(asked["text"], asked["language"])])
        found = [RecognizerResult.from_json(each) for each in asked["analyzer_results"]]
        return anonymizer.anonymize(asked["text"], found).to_json()

    async def application(scope, receive, send):
        body = (event := await receive())["body"]
        while event["more_body"]:
            body += (event := await receive())["body"]
        content = answer(scope["path"], json.loads(body)) if body else "{}"
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"application/json")]})
        await send({"type": "http.response.body", "body": content.encode()})

    uvicorn.run(application, host="127.0.0.1", port=port, lifespan="off", log_level="warning")


if __name__ == "__main__":
    serve_presidio(int(sys.argv[1]))
