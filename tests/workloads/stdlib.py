"""Parses, compiles, pickles and stores parts of the standard library, through its C modules."""
import argparse, ast, decimal, difflib, hashlib, inspect, io, json, pickle, sqlite3, tokenize, typing
import xml.dom.minidom

digest = hashlib.md5()
for module in (argparse, difflib, inspect, typing):
    source = inspect.getsource(module)
    tree = ast.parse(source)
    rewritten = ast.unparse(tree)
    tokens = [token.string for token in tokenize.generate_tokens(io.StringIO(rewritten).readline)]
    digest.update(json.dumps(pickle.loads(pickle.dumps(tokens))).encode())
    digest.update("".join(difflib.unified_diff(source.splitlines(), rewritten.splitlines())).encode())
    compile(tree, "x", "exec")
document = xml.dom.minidom.parseString("<a>" + "<b c='1'>x</b>" * 3000 + "</a>")
digest.update(document.toxml().encode())
database = sqlite3.connect(":memory:")
database.execute("create table t(a)")
database.executemany("insert into t values(?)", [(token,) for token in tokens])
print(digest.hexdigest(), len(database.execute("select * from t").fetchall()))
