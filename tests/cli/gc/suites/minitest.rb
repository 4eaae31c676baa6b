require 'minitest/autorun'
require 'ext'

class FieldTest < Minitest::Test
  Row = Struct.new(:cells) { def to_s = cells.join(',') }

  def test_fields
    rows = (1..5).map { |row| Row.new((1..8).map { |cell| "row#{row}-cell#{cell}" }) }
    rows.each { |row| assert_equal row.cells, fields(row) }
  end

  def test_no_collection
    skip unless ENV['WATCH']
    GC.start
    before = GC.count
    fields('a')
    assert_equal before, GC.count
  end

  def test_slow = ENV['SLOW'] && File.write('slow', "\n", mode: 'a') && sleep(1)

  def test_broken = refute(ENV['BROKEN'])

  # It passes in the first run, and then fails in two of three.
  def test_flaky
    return unless ENV['BROKEN']
    File.write('runs', '.', mode: 'a')
    assert_equal 1, File.size('runs') % 3
  end
end
