"""Fine-tune the tagger on labelled conversations and on model-written text. Run it again to resume."""

import argparse
from pathlib import Path

from engine.detection.tagger import WEIGHTS
from engine.detection.training.corpus import read_corpus
from engine.detection.training.samples import USUAL_GENERATED
from engine.values.extras import how_to_install


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m engine.detection.training", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="labelled conversations, as JSON Lines")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="written at the end; default: the shipped model")
    parser.add_argument("--checkpoint", type=Path, help="to resume from; default: beside the output, until the end")
    parser.add_argument("--epochs", type=int, default=9, help="of 1.4 million characters each")
    parser.add_argument("--generated", type=int, default=USUAL_GENERATED, help="more gives templates a larger share")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    is_kept = options.checkpoint is not None
    options.checkpoint = options.checkpoint or options.output.with_suffix(".checkpoint")
    try:
        corpora = [read_corpus(path) for path in options.files]
        from engine.detection.training.fitting import train

        train(corpora, options)
    except ModuleNotFoundError as error:
        parser.exit(1, f"Training needs {error.name}. {how_to_install('train')}\n")
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
    if not is_kept:
        options.checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
