"""Parses, queries, transforms and edits documents with lxml, whose proxies share C trees."""
import copy, io
from lxml import etree

STYLE = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:template match="/"><total><xsl:value-of select="sum(//item/@n)"/></total></xsl:template>
</xsl:stylesheet>"""

transform = etree.XSLT(etree.XML(STYLE))
etree.FunctionNamespace(None)["twice"] = lambda context, value: 2 * value
total = 0
for size in range(1, 30):
    text = "<list>" + "".join(f"<item n='{i}'><b>é{i}</b></item>" for i in range(size)) + "</list>"
    root = etree.fromstring(text)
    total += int(transform(root).getroot().text) + int(root.xpath("twice(count(//b))"))
    other = etree.Element("other")
    other.extend(copy.deepcopy(root)[::2])
    orphan = etree.fromstring(text)[0][0]
    total += len(etree.tostring(other)) + len(orphan.getparent().attrib)
    for _, element in etree.iterparse(io.BytesIO(text.encode()), tag="item"):
        element.clear()
    try:
        etree.fromstring(text[:-1])
    except etree.XMLSyntaxError as error:
        total += error.lineno
print(total)
