require 'ext'
# The text is too long to lie in its object's slot.
Row = Struct.new(:cell) { def to_s = cell * 200 }
5.times { |row| abort 'CORRUPT' unless initials(Row.new("row-#{row}")).is_a?(Array) }
puts 'ok'
