#!/bin/sh
# Usage: page.sh [SECTIONS]
# Prints a page of tables and lists for `w3m -dump -T text/html`: 650 kB by default.
row='<tr><td>a b c<td><ul><li>x<li>y</ul><td>zz'
echo '<html><body>'
for i in $(seq "${1:-2500}"); do
    echo "<h2>T$i</h2><p>some <b>bold</b> &amp; <a href=\"#x$i\">link</a></p>"
    echo "<table border=1>$row$row$row$row</table>"
done
