"""Any text in ASCII that pdfLaTeX prints with its standard fonts."""

import re
import unicodedata

from crowdpop.documents.tree import printable

# Characters that are commands of mathematics.
_SYMBOLS = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon", "ζ": "zeta",
    "η": "eta", "θ": "theta", "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu",
    "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau", "υ": "upsilon", "φ": "varphi",
    "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda",
    "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega",
    "≤": "le", "≥": "ge", "≠": "ne", "≈": "approx", "∼": "sim", "∝": "propto", "≡": "equiv",
    "±": "pm", "×": "times", "·": "cdot", "÷": "div", "∑": "sum", "∏": "prod", "√": "surd",
    "¬": "neg", "∧": "wedge", "∨": "vee", "⊥": "perp", "⟂": "perp", "⫫": "perp", "∣": "mid",
    "→": "rightarrow", "←": "leftarrow", "↔": "leftrightarrow", "↑": "uparrow", "↓": "downarrow",
    "⇒": "Rightarrow", "⇐": "Leftarrow", "⇔": "Leftrightarrow", "∀": "forall", "∃": "exists",
    "∈": "in", "∉": "notin", "⊆": "subseteq", "∩": "cap", "∪": "cup", "∞": "infty",
    "§": "mathsection", "†": "dagger", "•": "bullet", "✓": "checkmark", "\\": "backslash",
}  # fmt: skip
_TEXT = {
    "#": r"\#", "%": r"\%", "&": r"\&", "_": r"\_", "$": r"\textup{\symbol{36}}",
    "{": r"$\{$", "}": r"$\}$", "<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "`": "{`}",
    "~": r"\texttt{\symbol{126}}", "^": r"\texttt{\symbol{94}}", '"': r"\texttt{\symbol{34}}",
    "–": "{--}", "—": "{---}", "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}", "…": r"\ldots{}",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "ø": r"\o{}", "Ø": r"\O{}",
    "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}",
}  # fmt: skip
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}
_LONGEST_WORD = 24  # a longer one may break anywhere


def escape(raw: str, *, typewriter: bool = False) -> str:
    r"""A character that the fonts lack is shown by its code point.

    >>> print(escape("50% of ρ, señor 中"))
    50\% of $\rho$, se\~{n}or [U+4E2D]\allowbreak{}
    """
    words = []
    for word in unicodedata.normalize("NFC", printable(raw)).split(" "):
        letters = []
        for letter in re.findall(".[\u0300-\u036f]*", word):
            if typewriter and letter in "\\{}_|<>":
                letters.append(rf"\symbol{{{ord(letter)}}}")
            else:
                letters.append(_letter(letter))
        if len(letters) > _LONGEST_WORD:
            words.append(r"\allowbreak{}".join(letters))
        else:
            words.append("".join(letters))
    return re.sub(r"(?<!\{)(?<!\{-)([-'])(?=\1)", r"\1{}", " ".join(words))  # no ligatures


def mathematics(latex: str) -> str:
    """A formula with no command that only browsers know, and no character beyond ASCII."""
    latex = re.sub(r"\\lt(?![A-Za-z])", "<", printable(latex))
    latex = re.sub(r"\\gt(?![A-Za-z])", ">", latex)
    return re.sub(r"[^\x00-\x7f]", lambda found: rf"\text{{{escape(found[0])}}}", latex)


def _letter(letter: str) -> str:
    """One character, with any accents that follow it."""
    if letter in _SYMBOLS:
        return f"$\\{_SYMBOLS[letter]}$"
    if letter in _TEXT or letter.isascii():
        return _TEXT.get(letter, letter)
    base, *accents = list(unicodedata.normalize("NFKD", letter))
    if set(accents) <= set(_ACCENTS) and base != letter:
        latex = _letter(base)
        for accent in accents:
            latex = f"\\{_ACCENTS[accent]}{{{latex}}}"
        script = _SCRIPTS.get(unicodedata.decomposition(letter[0]).partition(" ")[0])
        if script:
            return f"\\{script}{{{latex}}}"
        return latex
    return "".join(rf"[U+{ord(character):04X}]\allowbreak{{}}" for character in letter)
