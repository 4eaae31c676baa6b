# A second of work for Ruby's standard library and the extensions in it. Prints a digest.
%w[csv digest erb json rdoc ripper yaml zlib].each { |name| require name }

out = +''
%w[set ostruct pstore tempfile logger optparse].each do |name|
  source = File.read("#{RbConfig::CONFIG['rubylibdir']}/#{name}.rb", encoding: 'utf-8')
  tree = JSON.generate(Ripper.sexp(source), max_nesting: false)
  out << JSON.parse(tree, max_nesting: false).size.to_s
  comments = source.lines.grep(/^\s*#/).map { |line| line.sub(/^\s*# ?/, '') }
  out << RDoc::Markup::ToHtml.new(RDoc::Options.new).convert(comments.join)
end

rows = (1..1500).map { |i| { 'id' => i, 'n' => "n#{i}", 't' => [i * 0.5, i.to_s(2)] } }
out << YAML.load(YAML.dump(rows)).inspect
out << CSV.parse(rows.map { |row| row.values.to_csv }.join).inspect
out << ERB.new('<% rows.each do |row| %><%= row["n"] %><% end %>').result(binding)
puts Digest::MD5.hexdigest(Zlib.inflate(Zlib.deflate(out)))
