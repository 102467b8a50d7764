from py3langid.langid import MODEL_FILE, LanguageIdentifier

from engine.detection.language_model import load_classifier

TEXTS = [
    "nie mogę się zalogować do swojego konta od wczoraj",
    "я не могу войти в свой аккаунт",
    "注文した商品がまだ届いていません",
    "لا أستطيع تسجيل الدخول",
    "siparişim hâlâ gelmedi " * 200,
    "".join(map(chr, range(0x3000))),
    "a",
    "",
]


def test_the_compact_tables_give_the_scores_of_the_library():
    ours, stock = load_classifier(), LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

    assert [ours.rank(text) for text in TEXTS] == [stock.rank(text) for text in TEXTS]
