"""Greets the sender of each job."""

import json
import os

import boto3


def handler(event, context):
    reply = boto3.client("s3").get_object(Bucket=os.environ["BUCKET"], Key="settings.json")
    greeting = json.load(reply["Body"])["greeting"]
    for record in event["Records"]:
        print(greeting, record["body"])
