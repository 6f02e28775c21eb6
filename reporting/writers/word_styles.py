"""An empty Word document with APA's page and styles, so that an author can restyle it at once."""

from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Mm

from twicefit.reporting.document.blocks import Page

TIMES = "Times New Roman"
_SINGLE = '<w:spacing w:before="{}" w:after="{}" w:line="240" w:lineRule="auto"/>'
_DOUBLE_AFTER_GAP = '<w:spacing w:before="{}" w:after="0" w:line="480" w:lineRule="auto"/>'
_DOUBLE = _DOUBLE_AFTER_GAP.format(0)
_CENTRED = '<w:jc w:val="center"/>'
_KEPT = "<w:keepNext/><w:keepLines/>"
_BOLD, _ITALIC = "<w:b/>", "<w:i/>"


def _font(name: str) -> str:
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}" w:cs="{name}"/>'


def _size(points: int) -> str:
    return f'<w:sz w:val="{2 * points}"/>'


def _outline(level: int) -> str:
    return f'<w:outlineLvl w:val="{level - 1}"/>'


# Each name has its paragraph and its character properties, in the order that the schema demands.
_PARAGRAPH_STYLES = {
    "Normal": ("<w:widowControl/>" + _SINGLE.format(0, 0), _font(TIMES) + _size(12)),
    "Title": (_KEPT + _DOUBLE + _CENTRED, _BOLD),
    "Subtitle": (_DOUBLE + _CENTRED, ""),
    "heading 1": (_KEPT + _DOUBLE + _CENTRED + _outline(1), _BOLD),
    "heading 2": (_KEPT + _DOUBLE + _outline(2), _BOLD),
    "heading 3": (_KEPT + _DOUBLE + _outline(3), _BOLD + _ITALIC),
    "Body Text": (_DOUBLE + '<w:ind w:firstLine="720"/>', ""),
    "List Bullet": ('<w:numPr><w:numId w:val="1"/></w:numPr>' + _DOUBLE, ""),
    "Bibliography": (_DOUBLE + '<w:ind w:left="720" w:hanging="720"/>', ""),
    "caption": (_KEPT + _SINGLE.format(240, 120), ""),
    "header": ('<w:jc w:val="right"/>', ""),
    "Equation": (_DOUBLE + _CENTRED, ""),
    "Aside": (_SINGLE.format(0, 240), _size(11)),
    "Prompt": ('<w:shd w:val="clear" w:fill="FFF6D5"/>' + _SINGLE.format(0, 240), _size(11)),
    "Code": (_SINGLE.format(0, 240), _font("Courier New") + _size(10)),
    "Exhibit Title": (_KEPT + _SINGLE.format(0, 120), ""),
    "Figure": ('<w:widowControl w:val="0"/>' + _CENTRED, ""),
    "Note": ("<w:keepLines/>" + _SINGLE.format(80, 0), _size(11)),
    "Table Text": (_SINGLE.format(40, 40), _size(11)),
}
# APA double-spaces the number, title and notes of a manuscript's table or figure.
_IN_A_MANUSCRIPT = {
    "caption": (_KEPT + _DOUBLE_AFTER_GAP.format(240), ""),
    "Exhibit Title": (_KEPT + _DOUBLE, ""),
    "Note": ("<w:keepLines/>" + _DOUBLE_AFTER_GAP.format(80), ""),
}
RULE = 'w:val="single" w:sz="6" w:color="000000"'
TABLE_RULES = f"<w:tblBorders><w:top {RULE}/><w:bottom {RULE}/></w:tblBorders>"
_OTHER_STYLES = (
    '<w:style {} w:type="character" w:customStyle="1" w:styleId="InlineCode">'
    f'<w:name w:val="Inline Code"/><w:rPr>{_font("Courier New")}{_size(10)}</w:rPr></w:style>',
    '<w:style {} w:type="table" w:customStyle="1" w:styleId="APATable"><w:name w:val="APA Table"/>'
    f"<w:tblPr>{TABLE_RULES}</w:tblPr></w:style>",
)
_OUR_OWN = ("Equation", "Aside", "Prompt", "Code", "Exhibit Title", "Figure", "Note", "Table Text")


def blank(title: str, page: Page, *, is_manuscript: bool, is_tight: bool) -> Document:
    word = docx.Document()
    styles = word.styles.element
    for style in styles.findall(qn("w:style")):
        if style.get(qn("w:default")) != "1" or style.get(qn("w:type")) == "paragraph":
            styles.remove(style)
    wanted = _PARAGRAPH_STYLES | (_IN_A_MANUSCRIPT if is_manuscript else {})
    if is_tight:
        wanted["Table Text"] = (_SINGLE.format(20, 20), _size(11))
    for name, (paragraph, characters) in wanted.items():
        if name == "Normal":
            kind, parent = 'w:default="1"', ""
        else:
            kind = 'w:customStyle="1"' if name in _OUR_OWN else ""
            parent = '<w:basedOn w:val="Normal"/>'
        styles.append(
            parse_xml(
                f'<w:style {nsdecls("w")} w:type="paragraph" {kind} '
                f'w:styleId="{name.title().replace(" ", "")}"><w:name w:val="{name}"/>{parent}'
                f"<w:qFormat/><w:pPr>{paragraph}</w:pPr><w:rPr>{characters}</w:rPr></w:style>"
            )
        )
    styles.extend(parse_xml(style.format(nsdecls("w"))) for style in _OTHER_STYLES)
    section = word.sections[0]
    if page == "a4":
        section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = Inches(1)
    section.header.paragraphs[0]._p.append(
        parse_xml(
            f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
        )
    )
    for setting in word.settings.element.xpath('//w:compatSetting[@w:name="compatibilityMode"]'):
        setting.set(qn("w:val"), "15")
    properties = word.core_properties
    properties.title, properties.author, properties.comments = title[:255], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    return word
