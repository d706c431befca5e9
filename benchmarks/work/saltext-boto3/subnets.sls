main:
  boto3_vpc.present:
    - cidr_block: 10.0.0.0/16
{% for index in range(200) %}
net-{{ index }}:
  boto3_vpc.subnet_present:
    - vpc_name: main
    - cidr_block: 10.0.{{ index }}.0/24
{% endfor %}
