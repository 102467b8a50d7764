"""How to add one of CAMP's extras, whether CAMP came from a clone or from a wheel."""

# As in pyproject.toml. A clone that runs without being installed has no metadata to read them from.
EXTRAS = {
    "langchain": ["langchain>=1.7,<2", "langchain-core>=1.9,<1.10"],
    "agent-framework": ["agent-framework-core>=1.26,<2"],
    "ocr": ["onnxruntime>=1.20", "pillow>=11", "pypdfium2>=5,<6", "rapidocr>=3.10,<3.11"],
    "train": ["torch>=2.6", "transformers>=4.50"],
}


def how_to_install(extra: str) -> str:
    """By the extra's own packages, because "camp" on PyPI is another project."""
    packages = " ".join(f'"{package}"' for package in EXTRAS[extra])
    return f"In CAMP's Python environment, run: pip install {packages}"
