require 'test/unit'
require 'ext'

class FieldTest < Test::Unit::TestCase
  Row = Struct.new(:cells) { def to_s = cells.join(',') }

  def test_fields
    rows = (1..5).map { |row| Row.new((1..8).map { |cell| "row#{row}-cell#{cell}" }) }
    rows.each { |row| assert_equal row.cells, fields(row) }
  end

  def test_slow = ENV['SLOW'] && File.write('slow', "\n", mode: 'a') && sleep(1)

  def test_broken = assert_nil(ENV['BROKEN'])
end
