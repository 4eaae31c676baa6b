shake_script_test(packaging_install install.sh)
shake_script_test(packaging_manual manual.sh)
