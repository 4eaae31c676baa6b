require 'ext'
Row = Struct.new(:cells) { def to_s = cells.join(',') }

RSpec.describe 'fields' do
  it 'splits rows' do
    rows = (1..5).map { |row| Row.new((1..8).map { |cell| "row#{row}-cell#{cell}" }) }
    rows.each { |row| expect(fields(row)).to eq row.cells }
  end

  it('is slow') { ENV['SLOW'] && File.write('slow', "\n", mode: 'a') && sleep(1) }
  it('is broken') { expect(ENV['BROKEN']).to be_nil }
end
