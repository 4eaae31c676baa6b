# Nokogiri, Oj, MessagePack and SQLite at work. Arguments choose among them. Prints a digest.
require 'digest'

Item = Struct.new(:id, :name, :tags)
ROWS = (1..300).map do |i|
  { 'id' => i, 'name' => "näme #{i}", 'tags' => ['t' * (i % 40), i * 0.25, nil, { 'big' => 2**40 }] }
end

def use_nokogiri
  xml = Nokogiri::XML::Builder.new(encoding: 'UTF-8') do |builder|
    builder.items('xmlns:x' => 'urn:x') do
      ROWS.each { |row| builder.item(row['name'], id: row['id']) { builder['x'].tag(row['tags'][0]) } }
    end
  end.to_xml
  document = Nokogiri::XML(xml)
  document.xpath('//item[@id mod 3 = 0]').each { |node| node.replace("<gone id='#{node['id']}'/>") }
  document.css('item').each { |node| node.add_child(node.children.last.dup)['copy'] = 'yes' }
  names = Nokogiri::XML::Reader(xml).map(&:name).tally
  handler = Class.new(Nokogiri::XML::SAX::Document) do
    define_method(:start_element) { |name, attributes| names[name] = attributes }
  end
  Nokogiri::XML::SAX::Parser.new(handler.new).parse(xml)
  [document.to_xml, names, Nokogiri::HTML("<p>#{xml}").css('item').map(&:text)]
end

def use_oj
  items = ROWS.map { |row| Item.new(*row.values) }
  leaves = []
  Oj::Doc.open(Oj.dump(ROWS.first(20))) { |doc| doc.each_leaf { |at| leaves << [at.where?, at.fetch] } }
  copies = %i[strict compat object].map { |mode| Oj.load(Oj.dump(ROWS, mode: mode), mode: mode) }
  [copies, leaves, Oj.load(Oj.dump(items)), Oj.load(Oj.dump(ROWS), symbol_keys: true)]
end

def use_msgpack
  factory = MessagePack::Factory.new
  factory.register_type(1, Item, packer: ->(item) { item.to_a.to_msgpack },
                                 unpacker: ->(bytes) { Item.new(*MessagePack.unpack(bytes)) })
  streamed = []
  unpacker = factory.unpacker
  bytes = ROWS.map { |row| factory.dump(Item.new(*row.values)) }.join
  bytes.scan(/.{1,100}/mn) { |piece| unpacker.feed_each(piece) { |item| streamed << item } }
  [MessagePack.unpack(ROWS.to_msgpack), streamed]
end

def use_sqlite3
  database = SQLite3::Database.new(':memory:')
  database.execute('create table items (id integer, name text, data blob)')
  insert = database.prepare('insert into items values (?, ?, ?)')
  database.transaction { ROWS.each { |row| insert.execute(row['id'], row['name'], row.inspect.b) } }
  insert.close
  rows = database.execute('select id, upper(name), data from items where id % ? = 0', [2])
  database.results_as_hash = true
  [rows, database.execute('select count(*) as n, max(name) as last from items group by id % 7')]
ensure
  database.close
end

(ARGV.empty? ? %w[nokogiri oj msgpack sqlite3] : ARGV).each do |name|
  require name
  puts "#{name} #{Digest::MD5.hexdigest(Array.new(5) { send("use_#{name}") }.inspect)}"
end
