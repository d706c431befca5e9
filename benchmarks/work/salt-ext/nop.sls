{% for index in range(200) %}
net-{{ index }}:
  test.nop: []
{% endfor %}
