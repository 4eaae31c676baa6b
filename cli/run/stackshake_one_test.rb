# Makes minitest or test-unit run only the tests that STACKSHAKE_TEST names. RUBYOPT loads this into
# every Ruby of a command, rake too, so the arguments are added only once a framework is loaded.
TracePoint.new(:class) do |point|
  if %w[Minitest::Test Test::Unit::TestCase].include?(Module.instance_method(:name).bind_call(point.self))
    ARGV.push("--name=#{ENV.fetch('STACKSHAKE_TEST')}")
    point.disable
  end
end.enable
