import pytest

from sessions_app.core.errors import Refused
from sessions_app.files import read_parts
from sessions_app.policies.term_lists import read_term_file


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It’s €40 short.", "cp1252"),
        ("Total £40", "cp1252"),
        ("Dear Sir—the parcel—it’s late—again", "cp1252"),
        ("Jürgen Müller, Köln", "mac-roman"),
        ("Niccolò è già qui", "cp1252"),
        ("Größe: 42, Straße 5", "cp1252"),
        ("name,pin\nИван Петров,4821", "cp1251"),
        ("Посылка до сих пор не пришла.", "koi8-r"),
        ("Посылка до сих пор не пришла.", "cp866"),
        ("Moja przesyłka nie dotarła. Łukasz Wałęsa", "cp1250"),
        ("name,town,sum\nWojciech Ciećko,Kalisz,3", "cp1250"),
        ("Customer Dominik Suchta of Kościerzyna wants a refund.", "cp1250"),
        ("Customer Iva Holubová of Dubňany wants a refund.", "iso8859-2"),
        ("name,town,sum\nJürgen Schmidt,Berlin,4\nAnna Weber,Hamburg,5", "mac-roman"),
        ("Změněno: adresa.", "cp1250"),
        ("Добрый день, моя посылка не пришла вовремя. Прошу вернуть деньги за доставку.", "cp1251"),
        ("Η παραγγελία μου δεν έφτασε", "cp1253"),
        ("注文した商品がまだ届いていません。", "cp932"),
        ("你好，我的订单还没有到。", "gbk"),
    ],
)
def test_an_unlabelled_encoding_is_recognised(text, encoding):
    reading = read_parts("a.txt", text.encode(encoding))
    assert (reading.text, reading.unread) == (text, ())


@pytest.mark.parametrize(("stray", "read"), [(b"\x92", "’"), (b"\xe9", "é"), (b"\x81", "\ufffd"), (b"\0", "")])
def test_a_stray_byte_spoils_nothing_around_it(stray, read):
    assert read_parts("a.txt", "Zoë ".encode() + stray + b" paid").text == f"Zoë {read} paid"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Customer Güngören Şafak Gül of Bursa wants a refund.", "cp1254"),
        ("Lütfen aşağıdaki kopya değerleri düzeltin.", "cp1254"),
        ("name,town,sum\nBüşranur Berrin Gülen Şensoy,West Serma,39", "cp1254"),
    ],
)
def test_an_unclear_encoding_is_said_to_be(text, encoding):
    data = text.encode(encoding)
    assert ["encoding is unclear" in str(note) for note in read_parts("a.txt", data).unread] == [True]
    with pytest.raises(Refused, match="encoding is unclear"):
        read_term_file(data)
