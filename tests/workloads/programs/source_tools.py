"""Parses, rewrites, serialises and compiles some modules of the standard library."""
import ast
import inspect
import io
import json
import pickle
import re
import sys
import textwrap
import tokenize

for module in [textwrap, json.decoder, json.encoder, tokenize] * int(sys.argv[1]):
    tree = ast.parse(inspect.getsource(module))
    text = ast.unparse(tree)
    words = [token.string for token in tokenize.generate_tokens(io.StringIO(text).readline)]
    assert json.loads(json.dumps(pickle.loads(pickle.dumps(words)))) == words
    compile(tree, "module", "exec")
    print(len(textwrap.fill(re.sub(r"\W+", " ", text))))
