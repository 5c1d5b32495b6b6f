"""Identity and bank numbers. They are kept, unlike secrets, but whatever holds one is sensitive."""

from importlib import import_module

from wellkept.text.scanning import compiled

# Each of python-stdnum's validators, with the way its number is written. Bare digits would pass for timestamps and ids.
_FORMS = {
    "iban": r"[A-Za-z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,4})?)",
    "us.ssn": r"\d{3}-\d\d-\d{4}",
    "us.itin": r"9\d\d-\d\d-\d{4}",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fi.hetu": r"\d{6}[-+A]\d{3}[\dA-Y]",
    "fr.nir": r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d",
}
_NUMBER = r"(?<![\w.-])(?:{})(?![\w-]|\.\d)"


def has_identity_number(text: str) -> bool:
    if not compiled(r"\d{3}").search(text) or not compiled(_NUMBER.format("|".join(_FORMS.values()))).search(text):
        return False
    return any(
        import_module(f"stdnum.{name}").is_valid(number)
        for name, form in _FORMS.items()
        for number in compiled(_NUMBER.format(form)).findall(text)
    )
