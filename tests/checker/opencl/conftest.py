import pytest


@pytest.fixture(autouse=True)
def on_one_runtime(request, monkeypatch):
    """PoCL, unless the test is marked for Intel's."""
    for marker, fixture in (("intel_opencl", "intel_environment"), ("opencl", "pocl_environment")):
        if request.node.get_closest_marker(marker):
            monkeypatch.setenv("OCL_ICD_VENDORS", request.getfixturevalue(fixture)["OCL_ICD_VENDORS"])
            break
    monkeypatch.delenv("PORTER_OPENCL_DEVICE", raising=False)
