"""Check params.yaml as a whole, and write down what each scenario and input folder comes to."""
